import os

from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    # Nobody reads why a mutant failed.
    phases=[Phase.generate] if "MUTANT_UNDER_TEST" in os.environ else list(Phase),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
