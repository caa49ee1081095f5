"""CorefGen: coreference as the generation of marked-up text."""
