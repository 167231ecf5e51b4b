package shop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What the first version stores. */
final class Model {
    record Price(int product, long cents, String note) {}

    record Sale(long number) {}

    static final class Cart implements Serializable {
        final List<Long> items = new ArrayList<>();
    }

    private Model() {}

    static Price price(int product, long cents) {
        return new Price(product, cents, "dropped in the next version");
    }

    static Sale sale(long number) {
        return new Sale(number);
    }
}
