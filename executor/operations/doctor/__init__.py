"""`vc doctor`: check that an executor could start here, without calling a model."""
