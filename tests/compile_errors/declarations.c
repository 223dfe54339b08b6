// This compiles as C and as C++. Each MISTAKE_ macro changes one line so that it must not.
#include <firkin/declare.h>

typedef struct bare {
    int x;
} bare;

typedef enum unnamed { FIRST, SECOND } unnamed;

#if defined(MISTAKE_ANNOTATION)
#define CULPRIT (int, culprit, QUANTIZED(0, 1, 8))
#elif defined(MISTAKE_UNKNOWN_ANNOTATION)
#define CULPRIT (float, culprit, QUANTISED(0, 1, 8))
#elif defined(MISTAKE_FEW_ARGUMENTS)
#define CULPRIT (float, culprit, QUANTIZED(0, 1))
#elif defined(MISTAKE_MANY_ARGUMENTS)
#define CULPRIT (float, culprit, STEP(0, 1))
#elif defined(MISTAKE_BRACKETS)
#define CULPRIT (float, culprit[3])
#elif defined(MISTAKE_BITS)
#define CULPRIT (uint8_t, culprit, UINT(9))
#elif defined(MISTAKE_NO_SCHEMA)
#define CULPRIT (bare, culprit)
#elif defined(MISTAKE_NO_NAMES)
#define CULPRIT (unnamed, culprit)
#elif defined(MISTAKE_ROTATION)
#define CULPRIT (float, culprit, ROTATION(10))
#elif defined(MISTAKE_POINTER)
#define CULPRIT (bare *, culprit)
#elif defined(MISTAKE_COMMA)
#define CULPRIT (int culprit)
#else
#define CULPRIT (unnamed, culprit, ENUM(2))
#endif

FK_STRUCT(thing, (int, before), CULPRIT, (int, after));

#ifdef MISTAKE_CASE
FK_UNION(choice, none, (thing, culprit, MAYBE));
#else
FK_UNION(choice, none, (thing, culprit));
#endif

typedef struct body {
    float mass, samples[3];
} body;

#if defined(MISTAKE_MISSPELT)
FK_SCHEMA_OF(body, culprit, (samples, ARRAY));
#elif defined(MISTAKE_OLD_ARRAY)
FK_SCHEMA_OF(body, mass, samples);
#else
FK_SCHEMA_OF(body, mass, (samples, ARRAY));
#endif

// A stamp looks its types up by name, whatever way they are written.
#define FK_NAME by_pointer
#define FK_KEY unsigned long
#define FK_VALUE bare *
#include <firkin/map.h>

#define FK_NAME by_tag
#define FK_KEY const char *
#define FK_VALUE struct bare
#include <firkin/map.h>

#define FK_NAME by_const_pointer
#define FK_KEY thing
#define FK_VALUE bare const *
#include <firkin/map.h>

#define FK_NAME by_two_pointers
#define FK_KEY unnamed
#define FK_VALUE uint8_t **
#include <firkin/map.h>
