"""Prices ROWS sales in a Python UDF, whose price list takes memory outside the JVM."""

import os

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PRODUCTS = 4_000_000

rows = int(os.environ["ROWS"])
spark = SparkSession.builder.getOrCreate()
prices = {}


@F.udf("long")
def price_of(product):
    if not prices:
        prices.update((f"product-{n}", 3 * n) for n in range(PRODUCTS))
    return prices[product]


number = F.col("id") % PRODUCTS
price = price_of(F.concat(F.lit("product-"), number))
sales = spark.range(rows, numPartitions=2)
result = sales.agg(F.count("*"), F.count_if(price == 3 * number)).first()

assert tuple(result) == (rows, rows), result
print(f"correct for {rows} rows")
spark.stop()
