"""The evaluation on published question sets, which are put to the code that answers a wearer."""
