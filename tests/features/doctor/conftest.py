from tests.features.hosts.conftest import *  # noqa: F403
