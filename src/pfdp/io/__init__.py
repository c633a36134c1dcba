"""From files to pixels and cases."""
