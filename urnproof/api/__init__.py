"""The functions behind the commands. `urnproof` exports them."""
