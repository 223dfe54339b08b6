// Every public header, with a stamp of each kind.
#include <firkin/any_map.h>
#include <firkin/arena.h>
#include <firkin/bit_set.h>
#include <firkin/client.h>
#include <firkin/clock.h>
#include <firkin/history.h>
#include <firkin/interner.h>
#include <firkin/link_sim.h>
#include <firkin/list.h>
#include <firkin/play.h>
#include <firkin/rewinder.h>
#include <firkin/save.h>
#include <firkin/scratch.h>
#include <firkin/server.h>
#include <firkin/udp.h>
#include <firkin/version.h>
#include <firkin/websocket.h>

typedef uint32_t KEY;

typedef struct VALUE {
    float x;
} VALUE;

static const fk_field fields[] = {FK_FIELD_F32(VALUE, x)};
FK_SCHEMA(VALUE, fields);
FK_COMPONENT(VALUE);

#define FK_NAME ARRAY
#define FK_VALUE VALUE
#include <firkin/array.h>

#define FK_NAME SLOT_MAP
#define FK_VALUE VALUE
#include <firkin/slot_map.h>

#define FK_NAME POOL
#define FK_VALUE VALUE
#include <firkin/pool.h>

#define FK_NAME DEQUE
#define FK_VALUE VALUE
#include <firkin/deque.h>

#define FK_NAME PRIORITY_QUEUE
#define FK_PRIORITY int32_t
#define FK_VALUE VALUE
#include <firkin/priority_queue.h>

#define FK_NAME SORTED_SET
#define FK_KEY KEY
#include <firkin/sorted_set.h>

#define FK_NAME SORTED_MAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#include <firkin/sorted_map.h>

#define FK_NAME TEXT_MAP
#define FK_VALUE VALUE
#include <firkin/text_map.h>

#define FK_NAME SET
#define FK_KEY KEY
#include <firkin/set.h>

#define FK_NAME ORDERED_SET
#define FK_KEY KEY
#include <firkin/ordered_set.h>

#define FK_NAME MAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#include <firkin/map.h>

#define FK_NAME ORDERED_MAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#include <firkin/ordered_map.h>

#define FK_NAME MULTIMAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#include <firkin/multimap.h>

#define FK_NAME PERFECT_MAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#include <firkin/perfect_map.h>

#define FK_NAME COLUMN_MAP
#define FK_KEY KEY
#define FK_VALUE VALUE
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(int32_t, score) HASHED(uint8_t, team)
#include <firkin/column_map.h>

#define FK_NAME STRING_MAP
#define FK_KEY fk_string32
#define FK_VALUE VALUE
#include <firkin/map.h>
