"""Laws from the rule alone. Nothing here knows a closed form."""
