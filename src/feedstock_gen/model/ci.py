"""The `ci:` key of `variants/`: where the jobs run."""

from feedstock_gen.model.fields import Data


class Ci(Data):
    pass
