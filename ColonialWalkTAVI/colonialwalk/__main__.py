from colonialwalk.cli.main import main

raise SystemExit(main())
