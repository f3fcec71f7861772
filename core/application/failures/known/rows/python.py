"""Python's interpreter and packages, and what passes between Python and the JVM."""

from stoker.core.api.causes import CauseClass
from stoker.core.application.failures.known.row import Fault, KnownFailure

ROWS = (
    KnownFailure(
        "PythonVersionMismatch",
        Fault.DEPENDENCY,
        "the driver and the executors run different versions of Python",
        r"Python in worker has different version|\[PYTHON_VERSION_MISMATCH]",
        "Run one minor version of Python in both. Compare {image} with {executor_image}. "
        "Point {spark.pyspark.python} and {spark.pyspark.driver.python} at the same interpreter.",
    ),
    KnownFailure(
        "PythonNotFound",
        Fault.DEPENDENCY,
        "the Python interpreter cannot be started",
        r'Cannot run program "\S{0,200}python[\d.]{0,5}"(?!.{0,200}error=(?:7|11|12|24),)',
        "Use an image that has Python, such as a Spark image whose tag has python3, for {image}. "
        "If it has one, correct {spark.pyspark.python} or PYSPARK_PYTHON. An interpreter from "
        "spec.deps.archives is under the name that follows the # of its entry.",
    ),
    KnownFailure(
        "PandasOrArrowMissing",
        Fault.DEPENDENCY,
        "PySpark needs a package, such as pandas or PyArrow, that is missing or too old",
        r"\b(?P<module>Pandas|PyArrow|NumPy"
        r"|grpcio) >= (?P<version>[\d.]{1,12}) must be installed",
        "Name that package, at that version or later, in the annotation "
        "stoker.dev/python-requirements, or install it in {image}, for the executors too.",
        class_=CauseClass.MISSING_MODULE,
    ),
    KnownFailure(
        "PythonPackagesClash",
        Fault.DEPENDENCY,
        "the versions of Python, PySpark, NumPy and pandas do not fit together",
        r"numpy\.dtype size changed|numpy\.core\.multiarray failed to import"
        r"|_ARRAY_API not found|was removed in the NumPy 2"
        r"|module 'numpy' has no attribute '(?:bool|int|float|object)'"
        r"|'DataFrame' object has no attribute 'iteritems'"
        r"|No module named '(?:distutils|numpy\._core)"
        r"|code(?:\(\) argument 13| expected at (?:least|most))"
        r"|Could not serialize object: IndexError: tuple index",
        "Pin versions that were released together in {image}, or move to a newer Spark. Spark 3 "
        "needs numpy<2. Before Spark 3.4, use pandas<2 and Python 3.10 or older. On Python 3.12, "
        "install setuptools for distutils.",
    ),
    KnownFailure(
        "PysparkDiffersFromSpark",
        Fault.DEPENDENCY,
        "the pyspark package and Spark's jars have different versions",
        r"org\.apache\.spark\.(?:api\.python"
        r"|sql\.SparkSession)[\w.]{0,80} does not exist in the JVM"
        r"|Constructor org\.apache\.spark\.(?:sql\.SparkSession|api\.python\.\w{1,40})\(",
        "Remove the pyspark that pip installed from {image} or from the job's environment, or pin "
        "it to the version of the image's Spark.",
    ),
    KnownFailure(
        "JvmClassNotLoaded",
        Fault.DEPENDENCY,
        "Python called a JVM class that is not on the classpath",
        r"'JavaPackage' object is not callable",
        "The Python package needs its jar too. Add the jar, in the same version and for this "
        "Spark and Scala, to {spec.deps.packages} or to {image}; a jar named in the job's code "
        "comes too late. If the call is inside PySpark, pin pyspark to the image's Spark version.",
    ),
    KnownFailure(
        "Py4jMethodMissing",
        Fault.DEPENDENCY,
        "Python called a JVM method that does not exist for these arguments",
        r"Py4JException: (?:Method (?P<method>\w{1,80})|Constructor [\w.$]{1,200})\(",
        "Check the types of the arguments at that line. If they are right, the Python package and "
        "its jar have different versions in {image}, so make them the same.",
    ),
    KnownFailure(
        "SparkUsedInTask",
        Fault.CODE,
        "code that runs on the executors uses the SparkContext or a DataFrame",
        r"CONTEXT_ONLY_VALID_ON_DRIVER|attempting to reference SparkContext from a broadcast"
        r"|SparkContext should only be created and accessed on the driver"
        r"|This RDD lacks a SparkContext",
        "Keep the session, the context, DataFrames and objects that hold them out of UDFs and of "
        "functions such as map. Join the data, or broadcast plain values.",
    ),
    KnownFailure(
        "NotPicklable",
        Fault.CODE,
        "Python cannot pickle something that a task uses",
        r"PicklingError: (?!Could not serialize object: (?:PySparkRuntimeError|IndexError"
        r"|RecursionError|Exception: It|RuntimeError: It))",
        "Create connections, clients and locks inside the function that runs on the executors, "
        "for example once in mapPartitions, and pass it only plain values.",
    ),
    KnownFailure(
        "UdfReturnsNumpy",
        Fault.CODE,
        "a UDF returned a value, such as a NumPy number, that the JVM cannot read",
        r"expected zero arguments for construction of ClassDict",
        "Return plain Python values from the UDF, with float(), int() or tolist(), and declare "
        "the matching return type.",
    ),
    KnownFailure(
        "ArrowTypeMismatch",
        Fault.DATA,
        "Arrow cannot convert a column to its declared type",
        r"pyarrow\.lib\.Arrow(?:TypeError|Invalid: (?:Could not convert|Float value"
        r"|Integer value|Casting from))|when converting pandas\.Series"
        r"|Failed to convert the value of the column",
        "Make the pandas values match the declared schema or return type. Cast columns of mixed "
        "types, and use a nullable type where values are missing.",
    ),
    KnownFailure(
        "RowsDoNotFitSchema",
        Fault.DATA,
        "a Python value does not fit the schema given for it",
        r"can not accept object|\[(?:CANNOT_ACCEPT_OBJECT_IN_TYPE|FIELD_DATA_TYPE_UNACCEPTABLE"
        r"|FIELD_STRUCT_LENGTH_MISMATCH|LENGTH_SHOULD_BE_THE_SAME)",
        "Convert the values to the schema's types before createDataFrame, or correct the schema. "
        "Each row must be a tuple with one value for each field.",
    ),
    KnownFailure(
        "TypesNotInferred",
        Fault.CODE,
        "PySpark cannot infer a schema from the rows",
        r"Some of types cannot be determined"
        r"|[Cc]an ?not (?:infer schema (?:for|from)|merge type)",
        "Pass a schema to createDataFrame, and make each row a tuple with one type in each column.",
    ),
    KnownFailure(
        "ColumnUsedAsValue",
        Fault.CODE,
        "the job uses a Column as a Python value",
        r"Column is not iterable|Cannot convert column into bool|.Column. object is not callable",
        "Correct the expression at {place}. Use the functions of pyspark.sql.functions instead "
        "of Python's, and &, | and ~ with parentheses instead of and, or and not.",
    ),
    KnownFailure(
        "PythonWorkerCrashed",
        Fault.RESOURCES,
        "a Python worker died with no traceback, most often at the memory limit",
        r"Python worker exited unexpectedly",
        "Raise {executor_overhead}, where Python's memory lives, or give each task less data. If "
        "the executor's log shows a segmentation fault or an import error instead, correct that "
        "package in {executor_image}.",
    ),
)
