"""From a user's file to a `Dataset`, with a record of everything that was changed or left out."""
