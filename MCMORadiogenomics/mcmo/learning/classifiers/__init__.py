"""The classifiers. Each fits a whole population of feature masks on several training sets at once."""
