"""The hook through which Jupyter shows an object."""


class Displayed:
    """An object that draws itself in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        # Jupyter asks the object itself, so this is the one import that points up to the views.
        from gnsim.view.notebook import as_html

        return as_html(self)
