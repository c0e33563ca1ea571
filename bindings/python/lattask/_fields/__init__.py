"""How fields are computed, lent, and exchanged with arrays."""
