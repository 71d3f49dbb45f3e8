/* Prints the CPU nanoseconds that each condition on the command line takes for one tuple. The word
 * `floor` stands for an SQLite statement that does nothing. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vigil/expression.h>
#include <vigil/registry.h>

constexpr int ROUNDS = 200000;

static void check(VigilError *error) {
    if (!error)
        return;
    fprintf(stderr, "%s\n", vigil_error_message(error));
    exit(1);
}

static void report(clock_t start) {
    printf("%.0f\n", (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / ROUNDS);
}

static void time_floor() {
    sqlite3 *db;
    sqlite3_stmt *statement;
    sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    sqlite3_prepare_v2(db, "SELECT 1", -1, &statement, nullptr);
    clock_t start = clock();
    for (int i = 0; i < ROUNDS; i++) {
        sqlite3_step(statement);
        sqlite3_reset(statement);
    }
    report(start);
    sqlite3_finalize(statement);
    sqlite3_close(db);
}

static void time_condition(VigilRegistry *registry, const VigilTuple *tuple, const char *sql) {
    VigilExpression *expression;
    check(vigil_expression_new(vigil_registry_functions(registry), vigil_tuple_schema(tuple), sql,
                               VIGIL_TYPE_BOOL, &expression));
    clock_t start = clock();
    bool holds;
    for (int i = 0; i < ROUNDS; i++)
        check(vigil_expression_holds(expression, tuple, &holds));
    report(start);
    vigil_expression_free(expression);
}

int main(int argc, char **argv) {
    VigilRegistry *registry;
    check(vigil_registry_new(&registry));
    VigilSchema *schema = vigil_schema_new();
    VigilField motion, box;
    check(vigil_schema_add(schema, "motion", VIGIL_TYPE_DOUBLE, &motion));
    check(vigil_schema_add(schema, "box", VIGIL_TYPE_BOX, &box));
    VigilTuple *tuple = vigil_tuple_new(schema);
    vigil_tuple_set_text(tuple, VIGIL_FIELD_CAMERA, "gate");
    vigil_tuple_set_time(tuple, VIGIL_FIELD_TIME, 1800000000 * VIGIL_SECOND);
    vigil_tuple_set_double(tuple, motion, 0.5);
    vigil_tuple_set_box(tuple, box, (VigilBox){100, 200, 120, 30});
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "floor") == 0)
            time_floor();
        else
            time_condition(registry, tuple, argv[i]);
    }
    vigil_tuple_unref(tuple);
    vigil_schema_unref(schema);
    vigil_registry_free(registry);
    return 0;
}
