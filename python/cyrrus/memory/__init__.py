"""What is remembered about users: the vault of facts, and key-value stores."""
