"""The main Methods. They have a budget of words, so each kind of fact gets one sentence, and long lists are cut."""
