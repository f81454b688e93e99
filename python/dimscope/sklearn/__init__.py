"""Every method as a scikit-learn estimator."""

try:
    from dimscope.sklearn.classes import *  # noqa: F403
    from dimscope.sklearn.classes import __all__ as __all__
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "dimscope.sklearn needs scikit-learn: pip install 'dimscope[sklearn]'", name=error.name
    ) from error
