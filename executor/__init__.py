"""The executor behind `vc`."""

import vc_compat  # noqa: F401
