"""Emitters that turn a word graph into logic, and the lane around them."""
