package io.pgas.stress.work;

import io.pgas.PgasConfig.Transport;

class MappedWorkQueueTest extends WorkQueueContract {
    MappedWorkQueueTest() {
        super(Transport.SHM);
    }
}
