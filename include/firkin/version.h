/// @file
/// The version of these headers. A program needs the library of the same one.
#ifndef FK_VERSION_H
#define FK_VERSION_H

#define FK_VERSION_MAJOR 0
#define FK_VERSION_MINOR 1
#define FK_VERSION_PATCH 0

#endif
