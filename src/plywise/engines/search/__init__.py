"""What all searches share: their settings, their base class, and the choice of a method."""
