"""All that needs a language model is here. None of it runs unless the person names one."""
