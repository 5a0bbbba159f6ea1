"""The last step of a learner: what turns coded rows into a model. `catalogue.py` names the class of each kind."""
