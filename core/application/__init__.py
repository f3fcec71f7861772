"""The rules of a SparkApplication. `lifecycle` owns the states; each other module is one rule."""
