module example {
    requires io.pgas.collections;

    opens example to
            io.pgas.collections;
}
