"""Symptoms that many failures share.

These rows are tried only if no other row matches, and claim only what they know.
"""

from stoker.core.api.causes import CauseClass
from stoker.core.application.failures.known.row import NO_CLASS, Fault, KnownFailure

_NO_ANSWER = (
    r"UnknownHostException|SocketTimeoutException|ConnectTimeoutException|Connection refused"
    r"|Connection timed out|No route to host|Network is unreachable"
)
# A bug is the job's own only if the innermost frame is not a library's.
_IN_OWN_PYTHON = (
    r'File "(?![^"\n]{0,300}(?:/pyspark/|/py4j/|-packages/|/python3))[^"\n]{1,300}\.py", '
    r"line [^\n]{1,200}\n(?:    [^\n]{0,300}\n){0,8}"
)
_IN_OWN_JVM_CODE = (
    r"[^\n]{0,500}\n(?:\tat (?:java|scala)\.[^\n]{1,200}\n){0,6}\tat (?!(?:javax?|jdk|sun|scala"
    r"|py4j|io|org|net|software|com\.(?:google|sun|amazonaws|fasterxml|microsoft|mysql))\.)"
)
_PYTHON_BUG = r"(?:Attribute|Type|Key|Index|ZeroDivision|Name|UnboundLocal)Error"
_JVM_BUG = (
    r"(?:scala\.MatchError|java\.util\.NoSuchElementException|java\.lang\.(?:NullPointer"
    r"|Arithmetic|NumberFormat|(?:Array|String)?IndexOutOfBounds)Exception)"
)

ROWS = (
    KnownFailure(
        "ShuffleFetchFailed",
        Fault.RESOURCES,
        "a task could not fetch shuffle data from another executor",
        r"FetchFailedException|Missing an output location for shuffle",
        "Usually that executor had died. If it ran out of memory, raise {executor_overhead} or "
        "{executor_memory}, or {spark.sql.shuffle.partitions}. If its node was taken away, use "
        "steadier nodes or {spark.decommission.enabled}. If it lived, let executors reach each "
        "other, and raise {spark.network.timeout}.",
    ),
    KnownFailure(
        "ExecutorsExceedQuota",
        Fault.RESOURCES,
        "a quota refuses the executors' pods or claims",
        r"Failure executing: POST at: .{0,999}exceeded quota",
        "Ask for fewer or smaller executors, wait for other jobs to end, or raise the quota. "
        "`{kubectl} describe resourcequota` shows its use.",
    ),
    KnownFailure(
        "ExecutorsNotAdmitted",
        Fault.PLATFORM,
        "the API server refuses the executors' pods or claims",
        r"Failure executing: POST at: \S{1,500}/(?:pods|persistentvolumeclaims)\. Message: "
        r".{0,500}(?:is forbidden|is invalid|denied the request)",
        "Change what the API server's message names, in spec.executor or in the executors' "
        "properties.",
    ),
    KnownFailure(
        "CertificateNotTrusted",
        Fault.NETWORK,
        "a server's TLS certificate is not trusted",
        r"PKIX path (?:building|validation) failed|unable to find valid certification path"
        r"|CERTIFICATE_VERIFY_FAILED|CertificateExpiredException"
        r"|trustAnchors parameter must be non-empty",
        "Add the server's CA to the truststore of {image}. Or mount a truststore, and name it "
        "with -Djavax.net.ssl.trustStore in {spec.driver.javaOptions} and "
        "{spec.executor.javaOptions}; Python reads SSL_CERT_FILE or REQUESTS_CA_BUNDLE. If the "
        "certificate has expired, renew it.",
        if_set=(
            r"javax\.net\.ssl\.trustStore=",
            "The spec names a truststore. Check that both roles name and mount it, and that it "
            "has the server's CA. Python reads SSL_CERT_FILE or REQUESTS_CA_BUNDLE instead. If "
            "the certificate has expired, renew it.",
        ),
    ),
    KnownFailure(
        "CertificateForAnotherHost",
        Fault.NETWORK,
        "a server's TLS certificate does not have the name that the job used",
        r"No subject alternative (?:DNS )?names?"
        r"|doesn't match any of the subject alternative names|Hostname \S{1,253} not verified"
        r"|No name matching \S{1,253} found",
        "Use a name that the certificate has, or add this name to it. If the name begins with a "
        "bucket, set {fs.s3a.path.style.access=true}.",
    ),
    KnownFailure(
        "TlsHandshakeFailed",
        Fault.NETWORK,
        "the job and a server do not agree on TLS",
        r"Unsupported or unrecognized SSL message|Unrecognized SSL message"
        r"|WRONG_VERSION_NUMBER|Received fatal alert|No appropriate protocol",
        "If the server speaks plain HTTP, begin its address with http://; for S3 that is "
        "{fs.s3a.endpoint}. Otherwise use a TLS version that both support, and a client "
        "certificate if the server asks for one.",
    ),
    KnownFailure(
        "ApiServerUnreachable",
        Fault.NETWORK,
        "the driver cannot reach the Kubernetes API server",
        rf"{_NO_ANSWER}",
        "Let the driver reach DNS and the API server: check the namespace's NetworkPolicies with "
        "`{kubectl} get networkpolicies`, the cluster's DNS, and that NO_PROXY covers the API "
        "server. With a service mesh, make the driver wait for its proxy, or leave the pod out of "
        "the mesh.",
        context=r"External scheduler cannot be instantiated|for kind: \[Pod]",
    ),
    KnownFailure(
        "S3Unreachable",
        Fault.NETWORK,
        "the object store cannot be reached",
        rf"{_NO_ANSWER}",
        "Check that the pods can resolve and reach {fs.s3a.endpoint}, or the endpoint in the "
        "message, with its scheme and port. If the unknown host begins with the bucket's name, "
        "set {fs.s3a.path.style.access=true}. Iceberg's S3FileIO reads its catalog's s3.endpoint "
        "and s3.path-style-access instead.",
        context=r"Unable to execute HTTP request",
    ),
    KnownFailure(
        "UnknownHost",
        Fault.NETWORK,
        "a host's name does not resolve",
        r"UnknownHostException(?:: (?P<host>[\w.-]{1,253}+)(?=$|: ))?"
        r"|Name or service not known|Temporary failure in name resolution"
        r"|UnresolvedAddressException|could not translate host name",
        "Correct the name; a Service in another namespace is SERVICE.NAMESPACE.svc. If it is "
        "right, check the cluster's DNS, and that NetworkPolicies allow port 53. The name of an "
        "HDFS nameservice needs its hdfs-site.xml in {spec.hadoopConfigMap}.",
    ),
    KnownFailure(
        "DatabaseUnreachable",
        Fault.NETWORK,
        "the database cannot be reached, or dropped the connection",
        r"Communications link failure|The connection attempt failed"
        r"|Connection to \S{1,300} refused\. Check|TCP/IP connection to the host"
        r"|Network Adapter could not establish|I/O error occurred while sending to the backend"
        rf"|{_NO_ANSWER}",
        "Check that the database runs, that the URL has its host and port (localhost is the pod "
        "itself), and that firewalls and NetworkPolicies let in the driver and the executors. If "
        "the connection broke during a query, raise the database's and the URL's timeouts, or "
        "read smaller partitions.",
        context=r"org\.postgresql|com\.mysql|org\.mariadb|sqlserver\.jdbc|oracle\.(?:jdbc|net)"
        r"|psycopg",
    ),
    KnownFailure(
        "ConnectionRefused",
        Fault.NETWORK,
        "a server refused a connection",
        r"ConnectException: (?:.{0,300} )?Connection refused"
        r"|AnnotatedConnectException: .{0,40}Connection refused"
        r"|NewConnectionError.{0,300}Connection refused",
        "Nothing listens at the address that this code uses. Check that the server runs and that "
        "the host and port are right; in a pod, localhost is the pod itself.",
    ),
    KnownFailure(
        "ConnectionTimedOut",
        Fault.NETWORK,
        "a server did not answer",
        r"SocketTimeoutException|Connect(?:ion)?TimeoutE|Connection timed out|No route to host"
        r"|Network is unreachable|ReadTimeout",
        "If connecting timed out, check the address, and that NetworkPolicies, firewalls and "
        "proxies let the pods through. If reading timed out, the server is slow, so raise that "
        "client's timeout or send it less at once.",
    ),
    KnownFailure(
        "MissingModule",
        Fault.DEPENDENCY,
        "Python cannot find a module",
        r"^(?:ModuleNotFound|Import)Error: No module named '?(?P<module>[\w.]{1,160}+)",
        "If it is your own code, list it in {spec.deps.pyFiles} (`--py-files`). If it is a "
        "library, name it in the annotation stoker.dev/python-requirements (`--requirements`), or "
        "install it in {image}, for the executors too.",
        class_=CauseClass.MISSING_MODULE,
        if_set=(
            r"pyFiles",
            "If {spec.deps.pyFiles} should have it, check that the package is at the top of its "
            "zip, has no native code, and was not left out when it was shipped. If it is a "
            "library, name it in the annotation stoker.dev/python-requirements (`--requirements`), "
            "or install it in {image}, for the executors too.",
        ),
    ),
    KnownFailure(
        "PythonNameMissing",
        Fault.DEPENDENCY,
        "a Python module lacks a name that the job imports",
        r"^ImportError: cannot import name '\w{1,160}' from (?:partially initialized module )?'"
        r"(?P<module>[\w.]{1,160})'",
        "Correct the import, or install the version of that package that has the name in {image}. "
        '"Partially initialized" means that two modules import each other.',
    ),
    KnownFailure(
        "MissingVariable",
        Fault.CODE,
        "an environment variable is not set",
        r"^KeyError: '(?P<variable>\w{1,200})'$",
        "Set the variable in spec.driver.env, and in spec.executor.env if tasks read it.",
        context=r'(?:<frozen os>|/os\.py)", line \d{1,5}, in __getitem__',
        if_set=(
            r"\.env(?:\[\d{1,9}]\.name=|Vars\.)FACT\b",
            "The spec sets this variable, but the process lacked it. Tasks see only "
            "spec.executor.env, and the driver only spec.driver.env. If the role has it, see "
            "whether the pod does, with `{kubectl} get pod -o yaml`: Kubeflow's operator adds "
            "it only through its webhook. The properties spark.kubernetes.driverEnv.NAME and "
            "spark.executorEnv.NAME also set it.",
        ),
    ),
    KnownFailure(
        "LibraryVersionClash",
        Fault.DEPENDENCY,
        "two versions of a library are mixed on the classpath",
        r"NoSuchMethodError|NoSuchFieldError|AbstractMethodError|IncompatibleClassChangeError"
        r"|VerifyError|LinkageError: loader constraint|requires Jackson Databind version",
        "A jar was built against another version of the class in the message than the one that "
        "was loaded. Use the version in /opt/spark/jars of {image}, in the job's build and in "
        "{spec.deps.packages}, or shade your own copy.",
    ),
    KnownFailure(
        "MissingClass",
        Fault.DEPENDENCY,
        "the JVM cannot find a class",
        rf"{NO_CLASS}(?!Could not)(?P<class>[\w./$]{{1,160}}+)",
        "Add the jar that has the class to {spec.deps.packages}, spec.deps.jars or {image}. If it "
        "is the job's own class, check {main_class} and {main}.",
        class_=CauseClass.MISSING_CLASS,
    ),
    KnownFailure(
        "FileAccessDenied",
        Fault.PERMISSIONS,
        "the pod's user may not use a file or folder",
        r"\(Permission denied\)|\[Errno 13]|error=13, Permission denied"
        r"|AccessDeniedException: \.?/|Mkdirs failed to create (?:file:)?/"
        r"|Failed to create (?:a temp directory|local dir)|chmod: changing permissions",
        "Let {user}, or else the image's user, use that path. For a volume, set fsGroup in each "
        "role's podSecurityContext. For a folder of the image, such as its working folder, change "
        "its owner or mount an emptyDir there. Output belongs on storage that all pods share.",
        if_set=(
            r"\.fsGroup=",
            "The spec sets fsGroup, but both roles need it, and NFS, hostPath and the image's "
            "folders ignore it. Make the folder writable for {user}, or else the image's user, "
            "or mount an emptyDir there. Output belongs on storage that all pods share.",
        ),
    ),
    KnownFailure(
        "LocalFileMissing",
        Fault.DATA,
        "a file is not in the pod",
        r"^FileNotFoundError: \[Errno 2] No such file or directory"
        r"(?:: '(?P<path>/[^']{1,999})')?",
        "Correct the path, or put the file in the image, on a volume or in {spec.deps.files}; "
        "SparkFiles.get gives the path of such a file. Python's open() cannot read a URL, and a "
        "pod does not see another pod's files.",
    ),
    KnownFailure(
        "StackOverflow",
        Fault.CODE,
        "a JVM's stack overflowed",
        r"^java\.lang\.StackOverflowError",
        "If the frames are Spark's, the plan is too deep: replace loops of withColumn or union "
        "with one call, or cut the plan with checkpoint(). Or raise -Xss in "
        "{spec.driver.javaOptions}, or for a task in {spec.executor.javaOptions}. If the frames "
        "are the job's, end that recursion.",
    ),
    KnownFailure(
        "FileNotFound",
        Fault.DATA,
        "a file does not exist",
        r"FileNotFoundException: (?:File |No such file or directory:? )?(?!\[)(?P<path>\S{1,999}+)"
        r"|NoSuchFileException: (?P<path_>\S{1,999}+)",
        "Correct the path, or put the file there. If it is {main} or an entry of spec.deps, a "
        "local:// path must exist in {image} or on a volume. A file that tasks read must be in "
        "every executor too, and no other job may delete it meanwhile.",
        context=r"does not exist|No such file|NoSuchFile",
    ),
    KnownFailure(
        "MetastoreClientFailed",
        Fault.PLATFORM,
        "Spark could not start its client of the Hive metastore",
        r"Unable to instantiate org\.apache\.hadoop\.hive\.\S{1,60}MetaStoreClient",
        "Check that the metastore runs and that {hive.metastore.uris} names it. With no address, "
        "Spark starts its own, which needs a writable working folder. The warnings above the "
        "error give the reason.",
        class_=CauseClass.JVM_EXCEPTION,
    ),
    KnownFailure(
        "NoExecutorsAvailable",
        Fault.RESOURCES,
        "the job waited for executors, and none came",
        r"Initial job has not accepted any resources",
        "`{kubectl} get events` says why executors were not created or scheduled. If no node "
        "has room, lower {spec.executor.cores} or {executor_memory}, or add nodes. If their "
        "pods ran, let them reach the driver's Service.",
    ),
    KnownFailure(
        "UnexpectedNone",
        Fault.CODE,
        "the job's own code met None where it needs a value",
        r"^(?:Attribute|Type)Error: .{0,200}NoneType",
        "Handle None at {place}, or correct what gave it. In a UDF, None is a null value, so "
        "return early for it or filter out the nulls first.",
        context=rf"{_IN_OWN_PYTHON}(?:Attribute|Type)Error",
    ),
    KnownFailure(
        "PythonCodeFailed",
        Fault.CODE,
        "the job's own Python code raised an error",
        rf"^{_PYTHON_BUG}",
        "Correct the code at {place}, or the value that it was given. In a UDF, one row that "
        "the code does not expect is enough.",
        context=_IN_OWN_PYTHON + _PYTHON_BUG,
    ),
    KnownFailure(
        "JvmCodeFailed",
        Fault.CODE,
        "the job's own JVM code threw an exception",
        rf"^{_JVM_BUG}",
        "Correct the code at {place}, or the value that it was given. In a task, a null may be "
        "a null column, or a field that only the driver has set, as in an object that extends "
        "App.",
        context=_JVM_BUG + _IN_OWN_JVM_CODE,
    ),
)
