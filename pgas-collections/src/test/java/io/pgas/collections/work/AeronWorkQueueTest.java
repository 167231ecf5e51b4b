package io.pgas.collections.work;

import io.pgas.PgasConfig.Transport;

class AeronWorkQueueTest extends WorkQueueContract {
    AeronWorkQueueTest() {
        super(Transport.AERON);
    }
}
