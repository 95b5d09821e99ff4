"""Views: the images that a skill shows the model, and how they are chosen, cut and laid out."""
