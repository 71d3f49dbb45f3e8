/* Functions on places, given as latitude and longitude in degrees. */
#include <math.h>

#include "results.h"

constexpr double DEGREE = M_PI / 180;
constexpr double EARTH_RADIUS_METRES = 6371008.8;
constexpr double J2000_SECONDS = 946728000.0; /* noon on 2000-01-01 */

static VigilError *check_place(const VigilValue *place) {
    if (fabs(place[0].number) <= 90 && fabs(place[1].number) <= 360)
        return nullptr;
    return vigil_error_new("%g, %g is not a latitude and longitude", place[0].number,
                           place[1].number);
}

/* The Astronomical Almanac's low-precision formulae for the Sun, without refraction. */
static VigilError *sun_elevation(const VigilValue *arguments, VigilResult *result) {
    VIGIL_TRY(check_place(arguments + 1));
    double days = ((double)arguments[0].time / VIGIL_SECOND - J2000_SECONDS) / 86400;
    double anomaly = (357.528 + 0.9856003 * days) * DEGREE;
    double ecliptic =
        (280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly)) * DEGREE;
    double tilt = (23.439 - 4e-7 * days) * DEGREE;
    double declination = asin(sin(tilt) * sin(ecliptic));
    double right_ascension = atan2(cos(tilt) * sin(ecliptic), cos(ecliptic));
    double sidereal = (280.46061837 + 360.98564736629 * days + arguments[2].number) * DEGREE;
    double latitude = arguments[1].number * DEGREE;
    double sine = sin(latitude) * sin(declination) +
                  cos(latitude) * cos(declination) * cos(sidereal - right_ascension);
    return give_double(result, asin(fmax(-1, fmin(1, sine))) / DEGREE);
}

const VigilFunction vigil_function_sun_elevation = {
    .name = "sun_elevation",
    .summary = "The sun's height over the horizon in degrees; under -6 it is dark",
    .arguments = {{"time", VIGIL_TYPE_TIME},
                  {"latitude", VIGIL_TYPE_DOUBLE},
                  {"longitude", VIGIL_TYPE_DOUBLE}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = sun_elevation,
};

static VigilError *distance(const VigilValue *arguments, VigilResult *result) {
    VIGIL_TRY(check_place(arguments));
    VIGIL_TRY(check_place(arguments + 2));
    double from = arguments[0].number * DEGREE, to = arguments[2].number * DEGREE;
    double north = sin((to - from) / 2),
           east = sin((arguments[3].number - arguments[1].number) * DEGREE / 2);
    double haversine = north * north + cos(from) * cos(to) * east * east;
    return give_double(result, 2 * EARTH_RADIUS_METRES * asin(sqrt(fmin(1, haversine))));
}

const VigilFunction vigil_function_distance = {
    .name = "distance",
    .summary = "The metres between two places, on a round Earth",
    .arguments = {{"latitude", VIGIL_TYPE_DOUBLE},
                  {"longitude", VIGIL_TYPE_DOUBLE},
                  {"to_latitude", VIGIL_TYPE_DOUBLE},
                  {"to_longitude", VIGIL_TYPE_DOUBLE}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = distance,
};
