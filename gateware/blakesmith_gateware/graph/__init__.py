"""Hashes as graphs of words, each with the class of Pham et al."""
