"""An encoder that really crashes its process on some texts. Child processes import it from here."""

import ctypes
import faulthandler

from ideameter.runs.encoding import IdeaEncoder

CRASHES, RAISES = "a zebra made of cheese", "a walrus made of glass"


class Crashing(IdeaEncoder):
    def vectors(self, normalised):
        if CRASHES in normalised:
            faulthandler.disable()
            ctypes.string_at(0)
        if RAISES in normalised:
            raise ValueError("no such token")
        return super().vectors(normalised)


class Broken(IdeaEncoder):
    def vectors(self, normalised):
        raise ValueError("a broken model")
