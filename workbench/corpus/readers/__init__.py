"""Readers: each turns one kind of file into page texts, with the structure that its format states."""
