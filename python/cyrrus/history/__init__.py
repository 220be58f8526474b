"""What becomes of earlier messages: kept, chosen by relevance, summarised or recalled."""
