"""One picture of a video or a camera, with its place in time."""

import numpy as np

from tracker.picture import ArrayPicture, Picture


class Frame(Picture):
    """An upright picture. `index` counts from 0; `time` is in seconds from the first frame."""

    def __init__(self, index: int, time: float, pixel_aspect: float = 1.0) -> None:
        self.index = index
        self.time = time
        self.pixel_aspect = pixel_aspect

    def drop_image(self) -> None:
        """Free the colour picture, if it was made on demand. Reading it again makes it again."""
        vars(self).pop("image", None)


class ArrayFrame(ArrayPicture, Frame):
    """A frame that is a BGR array already."""

    def __init__(
        self, index: int, time: float, image: np.ndarray, pixel_aspect: float = 1.0
    ) -> None:
        ArrayPicture.__init__(self, image)
        Frame.__init__(self, index, time, pixel_aspect)
