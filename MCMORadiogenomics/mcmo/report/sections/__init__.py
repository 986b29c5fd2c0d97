"""The study report's sections: each with its tables, figures, verdict and methods sentences."""
