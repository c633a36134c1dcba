"""Steps from an image to numbers. Fitting and screening call the same ones."""
