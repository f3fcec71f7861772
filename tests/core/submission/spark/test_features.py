from tests.core.submission.spark.submissions import (
    DRIVER,
    EXECUTOR,
    K8S,
    SCRIPT,
    built,
    container,
    problems,
    under,
)


def added(conf, **fields):
    """The volumes, mounts and variables that these settings add to those of a plain submission."""

    def parts(spec):
        return spec["volumes"], spec["containers"][0]["volumeMounts"], spec["containers"][0]["env"]

    pairs = zip(parts(built(conf, **fields).pod["spec"]), parts(built().pod["spec"]), strict=True)
    return tuple([item for item in new if item not in old] for new, old in pairs)


def variable(name, value):
    return {"name": name, "value": value}


def test_variables_come_in_sparks_order():
    conf = {
        K8S + "driverEnv.B": "2",
        K8S + "driverEnv.A": "1",
        DRIVER + "secretKeyRef.TOKEN": "tokens:api",
        "spark.pyspark.python": "python3",
        K8S + "hadoop.configMapName": "hadoop",
    }
    assert [entry["name"] for entry in container(conf, main_resource=SCRIPT)["env"]] == [
        *("SPARK_USER", "SPARK_APPLICATION_ID", "A", "B", "SPARK_DRIVER_BIND_ADDRESS", "TOKEN"),
        *("PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON", "HADOOP_CONF_DIR"),
        *("SPARK_LOCAL_DIRS", "SPARK_CONF_DIR"),
    ]


def test_variables_and_secrets_reach_the_container():
    conf = {
        K8S + "driverEnv.MODE": "fast",
        DRIVER + "secretKeyRef.TOKEN": "tokens:api",
        DRIVER + "secrets.gcp": "/mnt/gcp",
        EXECUTOR + "secrets.other": "/mnt/other",
    }
    from_secret = {"secretKeyRef": {"name": "tokens", "key": "api"}}
    assert added(conf) == (
        [{"name": "gcp-volume", "secret": {"secretName": "gcp"}}],
        [{"name": "gcp-volume", "mountPath": "/mnt/gcp"}],
        [variable("MODE", "fast"), {"name": "TOKEN", "valueFrom": from_secret}],
    )


def test_a_secret_key_needs_both_a_name_and_a_key():
    for wrong in ("tokens", "tokens:", "a:b:c"):
        assert problems({DRIVER + "secretKeyRef.T": wrong}) == [
            f"{DRIVER}secretKeyRef.T: must be a Secret's name and key, such as tokens:api, "
            f"not {wrong!r}"
        ]


def test_only_a_python_application_gets_its_interpreters():
    shared, own = {"spark.pyspark.python": "py"}, {"spark.pyspark.driver.python": "ipy"}
    workers = variable("PYSPARK_PYTHON", "py")
    assert added(shared | own)[2] == []
    assert added({}, main_resource=SCRIPT)[2] == []
    assert added(own, main_resource=SCRIPT)[2] == [variable("PYSPARK_DRIVER_PYTHON", "ipy")]
    for conf, driver in (shared, "py"), (shared | own, "ipy"):
        assert added(conf, main_resource=SCRIPT)[2] == [
            workers,
            variable("PYSPARK_DRIVER_PYTHON", driver),
        ]


def test_hadoop_and_kerberos_settings_mount_objects_of_the_cluster():
    conf = under(
        K8S,
        {
            "hadoop.configMapName": "hadoop",
            "kerberos.krb5.configMapName": "krb",
            "kerberos.tokenSecret.name": "tokens",
            "kerberos.tokenSecret.itemKey": "dt",
        },
    )
    assert added(conf) == (
        [
            {"name": "hadoop-properties", "configMap": {"name": "hadoop"}},
            {"name": "krb5-file", "configMap": {"name": "krb"}},
            {"name": "hadoop-secret", "secret": {"secretName": "tokens"}},
        ],
        [
            {"name": "hadoop-properties", "mountPath": "/opt/hadoop/conf"},
            {"name": "krb5-file", "mountPath": "/etc/krb5.conf", "subPath": "krb5.conf"},
            {"name": "hadoop-secret", "mountPath": "/mnt/secrets/hadoop-credentials"},
        ],
        [
            variable("HADOOP_CONF_DIR", "/opt/hadoop/conf"),
            variable("HADOOP_TOKEN_FILE_LOCATION", "/mnt/secrets/hadoop-credentials/dt"),
        ],
    )
    for_executors = {EXECUTOR + "hadoopConfigMapName": "hadoop"}
    assert built(conf).properties == built().properties | conf | for_executors


def test_each_local_dir_is_an_empty_folder_in_memory_if_asked():
    names = ("spark-local-dir-1", "spark-local-dir-2")
    assert added({"spark.local.dir": "/a,/b", K8S + "local.dirs.tmpfs": "True"}) == (
        [{"name": name, "emptyDir": {"medium": "Memory"}} for name in names],
        [{"name": names[0], "mountPath": "/a"}, {"name": names[1], "mountPath": "/b"}],
        [variable("SPARK_LOCAL_DIRS", "/a,/b")],
    )


def test_mounts_named_for_local_dirs_replace_the_empty_folders():
    mounts = [{"name": "spark-local-dir-a", "mountPath": "/a"}, {"name": "x", "mountPath": "/x"}]
    template = {"spec": {"containers": [{"volumeMounts": mounts}]}}
    conf = {
        "spark.local.dir": "/unused",
        DRIVER + "volumes.emptyDir.spark-local-dir-b.mount.path": "/b",
    }
    assert added(conf, driver_template=template) == (
        [{"name": "spark-local-dir-b", "emptyDir": {}}],
        [*mounts, {"name": "spark-local-dir-b", "mountPath": "/b"}],
        [variable("SPARK_LOCAL_DIRS", "/a,/b")],
    )
