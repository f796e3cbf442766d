"""Growing sacs, and the infundibula that mimic them, on real arteries."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from ..network.model_format import VOXEL_MM
from ..simulation.shapes import blended, cone_distance, dome_distance, occupancy
from .chance import Chance, unit

_LEAST_HEIGHT_MM = 1.35
_LEAST_SAC_MM3 = 2.0


@dataclass(frozen=True)
class Site:
    """In the patch's frame."""

    wall: Tensor
    direction: Tensor
    radius: Tensor


def grow_sac(chance: Chance, site: Site, lumen: Tensor) -> tuple[Tensor, Tensor]:
    """The occupancy of what grew, and of the sac alone. A sac that hardly protrudes, or is buried, is not grown."""
    points = chance.points()
    radius = torch.where(chance.coin(0.07), chance.uniform(4, 9), chance.log_uniform(0.9, 3.4))
    radius = radius.minimum(5 * site.radius).maximum(0.5 * site.radius)
    elongation = chance.uniform(0, 1) ** 1.5 * 1.05 + 0.72
    length = radius * elongation
    axis = unit(site.direction + 0.25 * chance.vector())
    centre = site.wall + axis * (length * chance.uniform(0, 0.95)).maximum(_LEAST_HEIGHT_MM - length)
    distance = dome_distance(points, centre, unit(axis + 0.55 * chance.vector()), radius, elongation)

    neck = (radius * chance.uniform(0.45, 0.95)).minimum(site.radius * chance.uniform(0.8, 1.2))
    stalk = cone_distance(points, site.wall - site.direction * site.radius * 0.6, centre, neck, neck)
    distance = blended(distance, stalk, 0.3 * radius)
    bleb_centre = centre + unit(axis + chance.vector()) * radius * chance.uniform(0.6, 1.05)
    bleb_radius = torch.where(chance.coin(0.4), radius * chance.uniform(0.35, 0.7), -radius)
    distance = blended(distance, dome_distance(points, bleb_centre, axis, bleb_radius, 1.0), 0.25 * radius)
    distance = distance + chance.texture(2.5) * chance.uniform(0, 0.16) * radius.clamp(max=3)

    body = occupancy(distance, VOXEL_MM)
    sac = (body - lumen).clamp(min=0)
    volume = sac.sum(dim=(1, 2, 3), keepdim=True) * VOXEL_MM**3
    whole = 4 / 3 * math.pi * radius**2 * length
    protrudes = (volume > 0.45 * whole.clamp(max=800)) & (volume > _LEAST_SAC_MM3)
    # Real sacs often have a small artery leaving their base.
    sideways = unit(torch.linalg.cross(axis, chance.vector(), dim=0) + 0.3 * chance.vector())
    twig = _twig(chance, site.wall, sideways) * chance.coin(0.2)
    return body.maximum(twig) * protrudes, sac * protrudes


def grow_infundibulum(chance: Chance, site: Site) -> Tensor:
    """The occupancy of a funnel under 3 mm wide, with an artery leaving its apex."""
    apex = site.wall + site.direction * chance.uniform(1.0, 2.6)
    mouth = chance.uniform(0.7, 1.45).minimum(0.85 * site.radius)
    funnel = cone_distance(chance.points(), site.wall - site.direction * 0.5 * mouth, apex, mouth, 0.4)
    return occupancy(funnel, VOXEL_MM).maximum(_twig(chance, apex, unit(site.direction + 0.35 * chance.vector())))


def _twig(chance: Chance, start: Tensor, direction: Tensor) -> Tensor:
    points, radius = chance.points(), chance.uniform(0.3, 0.6)
    bend = start + direction * chance.uniform(3, 6)
    end = bend + unit(direction + 0.5 * chance.vector()) * chance.uniform(3, 14)
    first = cone_distance(points, start, bend, radius, radius)
    return occupancy(first.minimum(cone_distance(points, bend, end, radius, 0.6 * radius)), VOXEL_MM)
