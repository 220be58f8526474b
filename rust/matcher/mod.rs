//! Finds triggers in a message.
