"""Lexical and vector search, shared by examples, facts, recall and compression."""
