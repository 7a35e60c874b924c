"""The `promises:` key of `feedstock.yaml`: what each marker promises of a package."""

from feedstock_gen.model.fields import Data


class Promises(Data):
    pass
