"""Joins two tables of ROWS wide rows. Both are shuffled, and each task sorts half of both."""

import os

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

rows = int(os.environ["ROWS"])
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()


def table(order, column):
    address = F.repeat(F.lpad(order.cast("string"), 50, "-"), 10)
    return spark.range(rows, numPartitions=2).select(order.alias("order"), address.alias(column))


orders = table(F.col("id"), "ordered_to")
# The same orders in another sequence, since this prime does not divide the number of rows.
parcels = table(F.col("id") * 1_000_003 % rows, "sent_to")

joined = orders.join(parcels.hint("merge"), "order")
# Addresses match if their words do, whatever stands between the words.
ordered_to, sent_to = (F.regexp_replace(c, r"\W+", " ") for c in ("ordered_to", "sent_to"))
result = joined.agg(F.count("*"), F.count_if(ordered_to == sent_to)).first()

assert tuple(result) == (rows, rows), result
print(f"correct for {rows} rows")
spark.stop()
