"""Makes levels of detail, by simplifying a mesh or from the objects that an artist made."""
