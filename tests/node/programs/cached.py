"""Fits a line to ROWS cached documents by gradient descent, with one pass over them a step."""

import os

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

rows = int(os.environ["ROWS"])
spark = SparkSession.builder.getOrCreate()

# Each text has 20 to 60 words of 50 bytes, and x is its length on a scale from -2 to 2.
words = 20 + F.col("id") % 41
text = F.repeat(F.lpad(F.col("id").cast("string"), 50, "-"), words.cast("int")).cast("binary")
score = 3 * (words - 40) / 10 + 2 + F.randn(1) / 10
documents = spark.range(rows, numPartitions=4).select(text.alias("text"), score.alias("score"))
documents.cache()
x = (F.octet_length("text") - 2000) / 500

slope = intercept = 0.0
for _ in range(30):
    error = slope * x + intercept - F.col("score")
    by_slope, by_intercept = documents.agg(F.avg(error * x), F.avg(error)).first()
    slope, intercept = slope - 0.8 * by_slope, intercept - 0.8 * by_intercept

assert abs(slope - 3) < 0.01, slope
assert abs(intercept - 2) < 0.01, intercept
print(f"correct for {rows} rows")
spark.stop()
