// One struct by itself: its bytes are those of a value in a payload.
#include "codec/struct.h"

#include "codec/print.h"
#include "codec/value.h"

fk_status fk_struct_codec_init(fk_struct_codec *codec, const fk_schema *schema,
                               fk_purpose purpose) {
    if (!schema) return FK_INVALID;
    codec->whole = fk_field_of_schema(schema);
    const fk_status status = fk_check_part(&codec->whole, purpose);
    if (status != FK_OK) return status;
    fk_step_room room = fk_room_in(&codec->steps);
    codec->step = fk_compile(&codec->whole, purpose == FK_TO_INSPECT ? FK_FORM_EXACT : 0, &room);
    return purpose != FK_TO_INSPECT && codec->step->traits & FK_HAS_LISTS ? FK_INVALID : FK_OK;
}

fk_status fk_encode_struct(const fk_schema *schema, const void *value, void *out, size_t out_size,
                           size_t *size) {
    fk_struct_codec codec;
    fk_writer writer = fk_writer_to(out, out_size);
    writer.status = fk_struct_codec_init(&codec, schema, FK_TO_SEND);
    if (writer.status == FK_OK) fk_write_elements(&writer, codec.step, value, 1);
    return fk_writer_finish(&writer, 0, size);
}

// It reads twice, so that a failure changes nothing although there is no scratch memory.
fk_status fk_decode_struct(const fk_schema *schema, void *value, fk_bytes payload) {
    fk_struct_codec codec;
    const fk_status status = fk_struct_codec_init(&codec, schema, FK_TO_RECEIVE);
    if (status != FK_OK) return status;
    if (!payload.data) payload = (fk_bytes){"", 0};
    fk_reader trial = fk_reader_of(payload, NULL, 0), in = trial;
    fk_skip_elements(&trial, codec.step, 1);
    if (!fk_require(&trial, fk_unread(&trial) == 0, FK_CORRUPT)) return trial.status;
    fk_read_elements(&in, codec.step, memset(value, 0, schema->size), 1);
    FK_ASSERT(in.status == FK_OK, "what can be skipped can be read");
    return FK_OK;
}

fk_status fk_print_struct(const fk_schema *schema, const void *value, fk_string *out) {
    fk_struct_codec codec;
    const fk_status status = fk_struct_codec_init(&codec, schema, FK_TO_INSPECT);
    if (status != FK_OK) return status;
    fk_printer printer = fk_printer_to(out, false);
    fk_print_element(&printer, codec.step, value);
    return fk_printer_finish(&printer);
}
