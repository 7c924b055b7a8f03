// Antenna panels: their ports, their orientation, and a port's field (TR 38.901 clauses 7.1 and 7.3).
#pragma once

#include "base/complex.h"
#include "drop/antenna.h"

// Port = (polarisation x columns + column) x rows + row, as in TS 38.214 clause 5.2.2.2.1.
// Rows count upwards, and columns to the left of the boresight.
typedef struct {
  uint32_t rows, columns, polarisations; // of ports
  uint32_t positions, ports;
  uint32_t subarray_columns;
  float column_spacing_wavelengths; // of elements
} Panel;

typedef struct {
  float east, north, up;
} Vector;

MODEL Vector vector_of(float east, float north, float up) {
  Vector vector = {east, north, up};
  return vector;
}

MODEL float along(Vector a, Vector b) {
  return fmaf(a.east, b.east, fmaf(a.north, b.north, a.up * b.up));
}

// In the standard's angles: azimuth anticlockwise from east, and zenith from straight up.
typedef struct {
  float sin_zenith, cos_zenith, sin_azimuth, cos_azimuth;
} Direction;

MODEL Direction direction_of(float azimuth_deg, float zenith_deg) {
  float azimuth = azimuth_deg * (1.0f / 360.0f), zenith = zenith_deg * (1.0f / 360.0f);
  Direction direction = {sin_turns(zenith), cos_turns(zenith), sin_turns(azimuth), cos_turns(azimuth)};
  return direction;
}

MODEL Vector unit_vector(Direction to) {
  return vector_of(to.sin_zenith * to.cos_azimuth, to.sin_zenith * to.sin_azimuth, to.cos_zenith);
}

// The axes along which a panel's columns and rows count.
typedef struct {
  Vector left, up;
} PanelAxes;

// The azimuth runs clockwise from north, and the tilt downwards.
MODEL PanelAxes panel_axes(float sin_azimuth, float cos_azimuth, float sin_tilt, float cos_tilt) {
  PanelAxes axes = {{-cos_azimuth, sin_azimuth, 0.0f},
                    {sin_azimuth * sin_tilt, cos_azimuth * sin_tilt, cos_tilt}};
  return axes;
}

MODEL PanelAxes sector_axes(const Antenna *antenna) {
  return panel_axes(antenna->sin_azimuth, antenna->cos_azimuth, antenna->sin_mechanical_tilt,
                    antenna->cos_mechanical_tilt);
}

// A linear polarisation of unit power, as its parts along theta (re) and phi (im). Slanting multiplies it by
// a phasor: polarisation model 2 of clause 7.3.2.
typedef Complex Polarisation;

// That of an upright element: the angle psi of equation 7.1-15.
MODEL Polarisation upright_polarisation(const PanelAxes *axes, Direction to) {
  float theta = -along(
      axes->up, vector_of(to.cos_zenith * to.cos_azimuth, to.cos_zenith * to.sin_azimuth, -to.sin_zenith));
  float phi = fmaf(axes->up.east, to.sin_azimuth, -axes->up.north * to.cos_azimuth);
  float power = squared_norm(theta, phi), factor = 1.0f / sqrtf(max_float(power, 1e-20f));
  return complex_of(power > 1e-20f ? theta * factor : 1.0f, phi * factor);
}

#define SQRT_HALF 0.707106781f

// +45 and -45 degrees, or upright alone.
MODEL Complex sector_slant(const Panel *panel, uint32_t polarisation) {
  return panel->polarisations == 1 ? complex_of(1.0f, 0.0f)
                                   : complex_of(SQRT_HALF, polarisation ? -SQRT_HALF : SQRT_HALF);
}

// 0 and 90 degrees.
MODEL Polarisation ue_polarisation(Polarisation upright, uint32_t polarisation) {
  return polarisation ? complex_of(-upright.im, upright.re) : upright;
}

// sin(M x) / (sqrt(M) sin x): the field of M elements about their middle, with a phase step of 2 x.
MODEL float array_factor(float elements, float step_turns) {
  float whole = round_float(step_turns), turns = 0.5f * (step_turns - whole);
  bool peak = fabsf(turns) < 1e-9f;
  float ratio = sin_turns(elements * turns) / (peak ? 1.0f : sin_quarter_turn(turns));
  float sign = ((int32_t)whole & ((int32_t)elements - 1) & 1) ? -1.0f : 1.0f; // of a grating lobe
  return sign * (peak ? elements : ratio) / sqrtf(elements);
}

// The field of a sub-array of 3GPP elements, whose column is steered to the electrical tilt.
MODEL float subarray_field(const Antenna *antenna, const Panel *panel, const PanelAxes *axes, Vector to) {
  Bearing bearing = antenna_bearing(antenna, to.east, to.north, to.up);
  return from_db(0.5f * element_gain_db(antenna, bearing)) *
         array_factor(antenna->elements,
                      antenna->spacing_wavelengths * (bearing.sin_elevation + antenna->sin_electrical_tilt)) *
         array_factor((float)panel->subarray_columns,
                      panel->column_spacing_wavelengths * along(axes->left, to));
}

// Any other antenna is a whole port.
MODEL float pattern_field(const Antenna *antenna, const Pattern *patterns, Vector to) {
  return from_db(0.5f * antenna_gain_db(antenna, patterns, to.east, to.north, to.up));
}

// One port's gain, towards a unit vector.
MODEL float port_power(const Antenna *antenna, const Pattern *patterns, const Panel *panel, Vector to) {
  PanelAxes axes = sector_axes(antenna);
  float field = antenna->kind == ANTENNA_3GPP ? subarray_field(antenna, panel, &axes, to)
                                              : pattern_field(antenna, patterns, to);
  return field * field;
}

// A ray's phase from one port to the next.
typedef struct {
  float row_turns, column_turns;
} PortSteps;

MODEL PortSteps port_steps(const Panel *panel, const PanelAxes *axes, float row_spacing_wavelengths,
                           Vector to) {
  PortSteps steps = {row_spacing_wavelengths * along(axes->up, to), (float)panel->subarray_columns *
                                                                        panel->column_spacing_wavelengths *
                                                                        along(axes->left, to)};
  return steps;
}

MODEL PortSteps sector_port_steps(const Antenna *antenna, const Panel *panel, const PanelAxes *axes,
                                  Vector to) {
  return port_steps(panel, axes, antenna->elements * antenna->spacing_wavelengths, to);
}
