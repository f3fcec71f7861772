from tests.core.submission.spark.submissions import DRIVER, SCRIPT, container, problems, under

DEVICES = "spark.driver.resource."


def test_the_driver_requests_its_cores_unless_told_another_amount():
    cores = {"spark.driver.cores": "+3"}
    assert container(cores)["resources"]["requests"]["cpu"] == "3"
    conf = cores | {DRIVER + "request.cores": "500m", DRIVER + "limit.cores": "1.5"}
    assert container(conf | {"spark.driver.memory": "2g"}, main_resource=SCRIPT)["resources"] == {
        "requests": {"cpu": "500m", "memory": "2867Mi"},
        "limits": {"cpu": "1.5", "memory": "2867Mi"},
    }


def test_devices_become_limits_under_their_vendors_name():
    devices = {"gpu.amount": "2", "gpu.vendor": "nvidia.com", "gpu.a.b": "c", "fpga.amount": "0"}
    assert container(under(DEVICES, devices))["resources"]["limits"] == {
        "memory": "1408Mi",
        "nvidia.com/gpu": "2",
    }


def test_a_device_needs_a_whole_amount_and_a_vendor():
    assert problems(under(DEVICES, {"a.vendor": "v", "b.amount": "0.5", "c.amount": "1"})) == [
        f"{DEVICES}a.amount: is required, such as 1",
        f"{DEVICES}b.amount: must be a whole number, such as 1, not '0.5'",
        f"{DEVICES}c.vendor: is required, such as nvidia.com",
    ]
