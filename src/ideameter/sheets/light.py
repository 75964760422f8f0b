"""Takes shadows, paper colour and noise out of a page, and keeps faint pencil."""

import cv2
import numpy as np

from ideameter.sheets.geometry import square
from ideameter.sheets.marks import Gray

#: The paper's brightness is found on a copy this many times smaller, in windows of 7 mm and of 8 cm.
_REDUCTION, _NEAR, _FAR = 4, 11, 121
#: A stroke is kept if some of it is this much darker than the paper, and is then followed while this dark.
_STROKE, _TRACE = 0.10, 0.04
#: The same two, in standard deviations of the noise.
_STROKE_NOISE, _TRACE_NOISE = 5.0, 2.5
#: A dot with fewer dark pixels within 3 mm is dust.
_COMPANY, _COMPANY_WINDOW = 16, 35


def flattened(page: Gray) -> Gray:
    """Paper becomes exactly 255, and ink keeps its darkness relative to the paper."""
    smooth = cv2.GaussianBlur(page, (3, 3), 0.7)
    paper = _paper(smooth)
    sample = smooth[::7, ::7].astype(np.int16) - paper[::7, ::7]
    low, middle, high = np.percentile(sample, (40, 60, 90))
    # Ink only darkens, so the noise is taken from the bright side.
    noise = max((high - low) / 1.53, 0.5)
    levels = np.arange(256) + min(middle, 0)

    def darker(share: float, deviations: float) -> Gray:
        limits = levels - np.maximum(share * levels, deviations * noise)
        return np.asarray(cv2.compare(smooth, cv2.LUT(paper, limits.clip(0).astype(np.uint8)), cv2.CMP_LT))

    strokes = darker(_STROKE, _STROKE_NOISE)
    company = cv2.boxFilter(strokes & 1, cv2.CV_16U, (_COMPANY_WINDOW,) * 2, normalize=False)
    ink = connected_to(strokes & cv2.compare(company, _COMPANY, cv2.CMP_GE), darker(_TRACE, _TRACE_NOISE))
    return np.asarray(cv2.max(cv2.divide(page, paper, scale=255), ~ink))


def evenly_lit(blank: Gray) -> Gray:
    """For a blank sheet, whose shaded boxes and pictures must all stay."""
    paper = cv2.morphologyEx(_reduced(blank), cv2.MORPH_CLOSE, square(_FAR))
    return np.asarray(cv2.divide(blank, cv2.resize(paper, blank.shape[::-1]), scale=260))


def connected_to(seeds: Gray, mask: Gray) -> Gray:
    """The parts of a mask that hold a seed."""
    count, labels = cv2.connectedComponents(mask)
    seeded = np.zeros(count, np.uint8)
    seeded[labels[seeds > 0]] = 255
    seeded[0] = 0
    kept, inside = np.zeros(mask.size, np.uint8), np.flatnonzero(mask > 0)
    kept[inside] = seeded[labels.ravel()[inside]]
    return kept.reshape(mask.shape)


def strengthened(ink: Gray) -> Gray:
    """Faint pencil becomes about as dark as a pen."""
    dark = 255 - ink[ink < 255]
    gain = np.clip(200 / np.percentile(dark, 90), 1, 4) if dark.size else 1
    return np.asarray(~cv2.convertScaleAbs(~ink, alpha=float(gain)))


def _reduced(page: Gray) -> Gray:
    return np.asarray(
        cv2.resize(page, [-(-side // _REDUCTION) for side in page.shape[::-1]], interpolation=cv2.INTER_AREA)
    )


def _paper(page: Gray) -> Gray:
    """How bright each pixel would be without ink.

    A closing fills strokes and follows shadows, but takes a coloured-in area for a shadow too. Such an area
    differs in having a sharp edge and paper all round.
    """
    small = _reduced(page)
    near, far = (
        cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(side), borderType=cv2.BORDER_REPLICATE)
        for side in (_NEAR, _FAR)
    )
    share = cv2.divide(near, far, scale=255)
    hollows = cv2.compare(share, 245, cv2.CMP_LT)
    steep = cv2.compare(cv2.morphologyEx(share, cv2.MORPH_GRADIENT, square(3)), 25, cv2.CMP_GT)
    deep = cv2.compare(share, 225, cv2.CMP_LT)
    rim = np.pad(np.zeros(np.maximum(np.subtract(small.shape, 2), 0), np.uint8), 1, constant_values=255)
    enclosed = deep & ~connected_to(rim[: len(small), : small.shape[1]], deep)
    filled = cv2.dilate(connected_to(steep, enclosed), square(7)) & hollows
    paper = cv2.blur(np.where(filled, far, near), (3, 3))
    return np.asarray(cv2.resize(paper, page.shape[::-1]))
