"""How well the rules decide, in simulated repositories whose truth is known."""
