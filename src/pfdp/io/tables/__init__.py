"""From folders and tables to labelled images and patients."""
