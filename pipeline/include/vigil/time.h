/* Times, and the ways people write times, durations and sizes. Any thread. */
#ifndef VIGIL_TIME_H
#define VIGIL_TIME_H

#include <vigil/error.h>

VIGIL_BEGIN_DECLS

/* Microseconds since 1970-01-01 UTC. */
typedef int64_t VigilTime;

#define VIGIL_SECOND INT64_C(1000000)
#define VIGIL_TIME_START INT64_MIN /* before every time */
#define VIGIL_TIME_END INT64_MAX   /* the tick of an input that has ended */

/* Room for "2027-01-02T03:04:05.000000Z". The width is fixed, so that text order is time order. */
#define VIGIL_TIME_TEXT_SIZE 28

/* Writes RFC 3339 UTC, clamped to the years 1 to 9999, and returns `text`. */
VIGIL_API const char *vigil_time_format(VigilTime time, char text[VIGIL_TIME_TEXT_SIZE]);

/* Reads a year-first date with an optional time and offset: RFC 3339, "2027-01-02 03:04", or EXIF's
 * "2027:01:02 03:04:05". With no offset it is in `time_zone`, an IANA name; nullptr means UTC. */
VIGIL_API VigilError *vigil_time_parse(const char *text, const char *time_zone, VigilTime *time);

/* Fails, saying what would fit, unless `name` is a time zone on this machine. */
VIGIL_API VigilError *vigil_time_zone_check(const char *name);

/* Reads "0.5", "250ms", "10s", "5 min", "2h", "30d" or "1w". A bare number is seconds. */
VIGIL_API VigilError *vigil_duration_parse(const char *text, double *seconds);

/* Reads "4096", "20kB", "1.5 GB" or "64MiB". */
VIGIL_API VigilError *vigil_size_parse(const char *text, int64_t *bytes);

VIGIL_END_DECLS

#endif
